"""Read queries whose results serve the web pages, the API and `show` alike."""
