<?xml version='1.0' encoding='utf-8'?>
<testsuites name="triton-compat">
<testsuite name="split_reduce" tests="1" failures="0" errors="1" skipped="0">
<testcase classname="" name="*" time="0.000">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="not-run" message="Triton cannot load its CUDA driver module: ImportError('/tmp/cache/compiled/triton-3.3.1-85ab22d258f7f266-7349875760f923ce/QLAEYTJR4KV5WSBGJKRUAKVP475DE47NW7P4XMI2RFXBOIE5TZ4Q/cuda_utils.so: undefined symbol: cuModuleGetFunction')&#10;It needs a C compiler, Python.h and libcuda." />
</testcase>
</testsuite>
<testsuite name="rope" tests="31" failures="0" errors="31" skipped="0">
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens1-head128-fp16-interleaved]" time="0.393">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 166, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens1-head128-fp16-half-split]" time="0.183">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 96, 0, 17408, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens1-head80-fp32-interleaved]" time="0.087">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 96, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens1-head80-fp32-half-split]" time="0.144">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 150, 0, 17408, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens63-head128-fp16-interleaved]" time="0.007">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 166, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens63-head128-fp16-half-split]" time="0.005">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 96, 0, 17408, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens63-head80-fp32-interleaved]" time="0.005">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 96, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens63-head80-fp32-half-split]" time="0.005">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 150, 0, 17408, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens64-head128-fp16-interleaved]" time="0.005">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 166, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens64-head128-fp16-half-split]" time="0.005">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 96, 0, 17408, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens64-head80-fp32-interleaved]" time="0.005">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 96, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens64-head80-fp32-half-split]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 150, 0, 17408, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens65-head128-fp16-interleaved]" time="0.005">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 166, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens65-head128-fp16-half-split]" time="0.005">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 96, 0, 17408, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens65-head80-fp32-interleaved]" time="0.005">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 96, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens65-head80-fp32-half-split]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 150, 0, 17408, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens777-head128-fp16-interleaved]" time="0.042">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 166, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens777-head128-fp16-half-split]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 96, 0, 17408, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens777-head80-fp32-interleaved]" time="0.031">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 96, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens777-head80-fp32-half-split]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 150, 0, 17408, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens1-inline]" time="0.260">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 124, 0, 40960, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens1-materialized]" time="0.022">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 124, 0, 40960, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens63-inline]" time="0.025">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 124, 0, 40960, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens63-materialized]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 124, 0, 40960, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens64-inline]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 124, 0, 40960, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens64-materialized]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 124, 0, 40960, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens65-inline]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 124, 0, 40960, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens65-materialized]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 124, 0, 40960, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens777-inline]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 124, 0, 40960, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens777-materialized]" time="0.005">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 124, 0, 40960, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_unmasked_table_read[tokens65]" time="0.189">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.control" value="memory-fault" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 122, 0, 40960, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
</testsuite>
<testsuite name="paged_attention" tests="1" failures="0" errors="1" skipped="0">
<testcase classname="" name="*" time="0.000">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="not-run" message="Triton cannot load its CUDA driver module: ImportError('/tmp/cache/compiled/triton-3.3.1-85ab22d258f7f266-7349875760f923ce/QLAEYTJR4KV5WSBGJKRUAKVP475DE47NW7P4XMI2RFXBOIE5TZ4Q/cuda_utils.so: undefined symbol: cuModuleGetFunction')&#10;It needs a C compiler, Python.h and libcuda." />
</testcase>
</testsuite>
<testsuite name="chunked_prefill" tests="1" failures="0" errors="1" skipped="0">
<testcase classname="" name="*" time="0.000">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="not-run" message="Triton cannot load its CUDA driver module: ImportError('/tmp/cache/compiled/triton-3.3.1-85ab22d258f7f266-7349875760f923ce/QLAEYTJR4KV5WSBGJKRUAKVP475DE47NW7P4XMI2RFXBOIE5TZ4Q/cuda_utils.so: undefined symbol: cuModuleGetFunction')&#10;It needs a C compiler, Python.h and libcuda." />
</testcase>
</testsuite>
<testsuite name="graph_reuse" tests="1" failures="0" errors="1" skipped="0">
<testcase classname="" name="*" time="0.000">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="not-run" message="Triton cannot load its CUDA driver module: ImportError('/tmp/cache/compiled/triton-3.3.1-85ab22d258f7f266-7349875760f923ce/QLAEYTJR4KV5WSBGJKRUAKVP475DE47NW7P4XMI2RFXBOIE5TZ4Q/cuda_utils.so: undefined symbol: cuModuleGetFunction')&#10;It needs a C compiler, Python.h and libcuda." />
</testcase>
</testsuite>
</testsuites>