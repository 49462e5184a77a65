<?xml version='1.0' encoding='utf-8'?>
<testsuites name="triton-compat">
<testsuite name="split_reduce" tests="1" failures="0" errors="1" skipped="0">
<testcase classname="" name="*" time="0.000">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="not-run" message="Triton cannot load its CUDA driver module: ImportError('/tmp/cache/compiled/triton-3.0.0-aa46a9ffa1db5ee0-7349875760f923ce/41ce1f58e0a8aa9865e66b90d58b3307bb64c5a006830e49543444faf56202fc/cuda_utils.so: undefined symbol: cuModuleGetFunction')&#10;It needs a C compiler, Python.h and libcuda." />
</testcase>
</testsuite>
<testsuite name="rope" tests="1" failures="0" errors="1" skipped="0">
<testcase classname="" name="*" time="0.000">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="not-run" message="Triton cannot load its CUDA driver module: ImportError('/tmp/cache/compiled/triton-3.0.0-aa46a9ffa1db5ee0-7349875760f923ce/41ce1f58e0a8aa9865e66b90d58b3307bb64c5a006830e49543444faf56202fc/cuda_utils.so: undefined symbol: cuModuleGetFunction')&#10;It needs a C compiler, Python.h and libcuda." />
</testcase>
</testsuite>
<testsuite name="paged_attention" tests="1" failures="0" errors="1" skipped="0">
<testcase classname="" name="*" time="0.000">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="not-run" message="Triton cannot load its CUDA driver module: ImportError('/tmp/cache/compiled/triton-3.0.0-aa46a9ffa1db5ee0-7349875760f923ce/41ce1f58e0a8aa9865e66b90d58b3307bb64c5a006830e49543444faf56202fc/cuda_utils.so: undefined symbol: cuModuleGetFunction')&#10;It needs a C compiler, Python.h and libcuda." />
</testcase>
</testsuite>
<testsuite name="chunked_prefill" tests="6" failures="1" errors="5" skipped="0">
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens32]" time="1.259">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="12" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 95, 0, 18432, []], [&quot;_attend&quot;, 192, 0, 81924, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens511]" time="0.066">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="12" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 95, 0, 18432, []], [&quot;_attend&quot;, 192, 0, 81924, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens512]" time="0.016">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="12" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 95, 0, 18432, []], [&quot;_attend&quot;, 192, 0, 81924, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens513]" time="0.057">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="18" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 95, 0, 18432, []], [&quot;_attend&quot;, 192, 0, 81924, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens1500]" time="0.215">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="24" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 95, 0, 18432, []], [&quot;_attend&quot;, 192, 0, 81924, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_batch_axis_on_the_wrong_side[tokens513]" time="2.010">
<properties>
<property name="triton-compat.outcome" value="wrong-result" />
<property name="triton-compat.launches" value="18" />
<property name="triton-compat.control" value="wrong-result" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 95, 0, 18432, []], [&quot;_attend&quot;, 192, 0, 81924, []]]" />
</properties>
<failure type="wrong-result" message="AssertionError: 65,441 of 65,664 elements are off, by up to 5.53 against a limit of 0.00859; first at [1, 0]: 2.7832, expected 2.27344" />
<system-out>kernels/chunked_prefill/test_chunks.py:23: in test_batch_axis_on_the_wrong_side
    check(tokens, batch_axis=1)
kernels/chunked_prefill/test_chunks.py:11: in check
    assert_close(chunked, model.prefill_whole(weights, prompt))
E   AssertionError: 65,441 of 65,664 elements are off, by up to 5.53 against a limit of 0.00859; first at [1, 0]: 2.7832, expected 2.27344</system-out>
</testcase>
</testsuite>
<testsuite name="graph_reuse" tests="1" failures="0" errors="1" skipped="0">
<testcase classname="" name="*" time="0.000">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="not-run" message="Triton cannot load its CUDA driver module: ImportError('/tmp/cache/compiled/triton-3.0.0-aa46a9ffa1db5ee0-7349875760f923ce/41ce1f58e0a8aa9865e66b90d58b3307bb64c5a006830e49543444faf56202fc/cuda_utils.so: undefined symbol: cuModuleGetFunction')&#10;It needs a C compiler, Python.h and libcuda." />
</testcase>
</testsuite>
</testsuites>