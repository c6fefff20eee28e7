"""Every command and Python call, on inputs of three sizes."""
