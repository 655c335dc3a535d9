"""From the trees of a closure to the services that they describe."""
