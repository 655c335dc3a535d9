"""Write: a visit is cleaned, archived and committed. Services come back as items."""
