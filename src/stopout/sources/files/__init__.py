"""From bytes to records: finding, unpacking, decoding and splitting files."""
