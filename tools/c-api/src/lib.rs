//! calico as a C library.
