"""The bytes on the two cables: framing, codecs and handshakes."""
