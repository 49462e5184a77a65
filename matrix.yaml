triton: [3.4.0, 3.5.1, 3.6.0, 3.7.1, 3.8.0, 3.9.0]

suites:
  split_reduce: kernels/split_reduce
  rope: kernels/rope
  paged_attention: kernels/paged_attention
  chunked_prefill: kernels/chunked_prefill
  graph_reuse: kernels/graph_reuse
