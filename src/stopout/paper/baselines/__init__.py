"""The algorithms that DT-ELM is compared with. Each is a function from training rows to a `Fitted`."""
