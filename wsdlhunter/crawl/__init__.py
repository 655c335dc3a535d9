"""Heritrix's filter, extract and write chain, as Scrapy components."""
