"""A simulated Intel GPU. docs/intel.md says what it models and how to use it."""
