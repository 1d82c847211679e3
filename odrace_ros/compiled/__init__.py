"""What all compiled code stands on: the compiler and its cache, records, random numbers and vector lanes."""
