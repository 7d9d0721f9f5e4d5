"""The CSV formats, their readers and manifests."""
