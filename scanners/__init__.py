"""The built-in scanners, one file a product. Each loads through its entry point."""
