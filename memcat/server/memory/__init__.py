"""Team memory: what agents share through the server, in memorywire's words."""
