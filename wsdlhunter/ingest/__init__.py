"""Read local files, zip files and web archives into the catalog, offline."""
