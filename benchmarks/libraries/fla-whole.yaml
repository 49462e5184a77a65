# All the tests of operations and modules in flash-linear-attention v0.5.2.
# Copy this file into the library's top folder. See docs/libraries.md.
triton: [3.3.1, 3.4.0, 3.5.1, 3.6.0, 3.7.1, 3.8.0]
install: [einops, transformers==4.57.1]
suites:
  whole:
    env: {FLA_DISABLE_BACKEND_DISPATCH: "1"}
    paths: [tests/ops, tests/modules]
