"""The example takes on offer, and short scripts that use the library."""
