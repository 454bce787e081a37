"""The pages and their JSON, a module for each topic. Learners are reached only through `access.Viewer`."""
