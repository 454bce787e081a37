"""Times, however they are spelled: `dates.decide` gives each file a `clock.Clock`, which reads it."""
