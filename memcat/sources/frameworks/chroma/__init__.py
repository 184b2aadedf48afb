"""A Chroma folder, read and changed without the library, which would migrate it on opening."""
