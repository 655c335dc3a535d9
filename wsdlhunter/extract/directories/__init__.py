"""Reading a directory of services across its pages, with no profile."""
