triton: [3.4.0, ">=3.5"]
suites:
  rope: kernels/rope
  split_reduce:
    paths: [kernels/split_reduce]
    select: not slow
    env: {FAST: "1"}
    poison: false
torch: paired
cells:
  - {triton: 3.5.1, torch: 2.11.0}
  - {triton: 3.10.0rc1, index: "https://example.org/nightly"}
python: "3.12"
arch: [sm_90]
install: [".[test]", einops]
autotune: all
timeout: 60
known:
  - {tests: "*live2-*inline*", triton: ">=3.5,<3.6", mode: gpu, arch: sm_90, outcome: memory-fault, reason: A miscompile}
