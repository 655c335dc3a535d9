"""Web archives: scan their files, then assemble and record the roots that they hold."""
