"""The workspace on disk: a manifest and immutable HDF5 shards."""
