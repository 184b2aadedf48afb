"""The one HTTP client of memcat's server, for laptops, officers, `import` and `run`."""
