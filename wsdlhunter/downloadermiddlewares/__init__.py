"""Filter, before a download: may this URL be fetched now, and how is it asked for?"""
