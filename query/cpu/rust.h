/* Rust's symbol names, in both of its schemes. */
#pragma once

/* Returns the path as Rust writes it, with no hashes or lifetimes, to be freed; NULL if not Rust.
 */
char *gputop_demangle_rust(const char *symbol);
