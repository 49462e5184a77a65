triton: [3.4.0, 3.5.1, 3.6.0, 3.7.1, 3.8.0, 3.9.0]

suites:
  split_reduce: kernels/split_reduce
  rope: kernels/rope
  paged_attention: kernels/paged_attention
  chunked_prefill: kernels/chunked_prefill
  graph_reuse: kernels/graph_reuse

known:
  - tests: "*::test_merge[splits128-live2-head128-bf16-warps2-inline]"
    triton: ">=3.5,<3.6"
    mode: gpu
    outcome: [wrong-result, memory-fault]
    reason: ptxas's optimiser miscompiles the merge when its mask is written inline. It is right with the optimiser off.
  - tests:
      - "*::test_merge[splits128-live107-head128-bf16-warps2-inline]"
      - "*::test_merge[splits128-live107-head128-bf16-warps2-materialized]"
    triton: ">=3.5,<3.7"
    mode: gpu
    outcome: [wrong-result, memory-fault]
    reason: With many live splits, ptxas's optimiser miscompiles both masks. Only the advanced pointer escapes.
  - tests: "kernels/split_reduce/test_decoding.py::*"
    triton: ">=3.5,<3.7"
    mode: gpu
    outcome: miscompile
    reason: ptxas's optimiser miscompiles the merge with a tile of 128 splits. The hunt reaches that from smaller tiles.
  - tests: "*::test_fused_projection[*"
    triton: ">=3.7.1,<3.10"
    mode: gpu
    outcome: miscompile
    reason: With wider heads or more warps than the tests use, the pipelined dot gives wrong numbers that vary from run to run.
  - tests: "*::test_fused_projection[tokens1-inline]"
    triton: "<3.5"
    outcome: input
    reason: Before Triton 3.5, `tl.dot` refuses a head of under 16 columns.
  - tests: "*::test_decode[*"
    triton: ">=3.3,<3.4"
    outcome: compile-error
    reason: Triton 3.3 cannot assign Python floats by unpacking a tuple, as in `peak, mass = -float("inf"), 0.0`.
