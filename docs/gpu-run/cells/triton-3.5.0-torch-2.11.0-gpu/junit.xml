<?xml version='1.0' encoding='utf-8'?>
<testsuites name="triton-compat">
<testsuite name="split_reduce" tests="33" failures="0" errors="3" skipped="0">
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits2-live1-head64-fp16-warps1-inline]" time="0.360">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 25, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits2-live1-head64-fp16-warps1-materialized]" time="0.010">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 25, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits2-live1-head64-fp16-warps1-advanced]" time="0.012">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 23, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits7-live5-head80-fp32-warps4-inline]" time="0.009">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 32, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits7-live5-head80-fp32-warps4-materialized]" time="0.009">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 32, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits7-live5-head80-fp32-warps4-advanced]" time="0.009">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 32, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits32-live32-head96-bf16-warps2-inline]" time="0.056">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 119, 0, 256, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits32-live32-head96-bf16-warps2-materialized]" time="0.009">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 119, 0, 256, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits32-live32-head96-bf16-warps2-advanced]" time="0.009">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 122, 0, 256, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head72-fp16-warps4-inline]" time="0.026">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 154, 0, 512, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head72-fp16-warps4-materialized]" time="0.010">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 157, 0, 512, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head72-fp16-warps4-advanced]" time="0.011">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 166, 0, 512, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live2-head128-bf16-warps2-inline]" time="0.768">
<properties>
<property name="triton-compat.outcome" value="memory-fault" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 32, 1792, 256, []]]" />
</properties>
<error type="memory-fault" message="_merge: Invalid __global__ read of size 4 bytes, at decoding.py:87&#10;    by thread (32,0,0) in block (21,0,0) Access to 0x7fb1052aad90 is out of bounds and is 667,025 bytes after the nearest allocation at 0x7fb105000000 of size 2,129,920 bytes (256 such accesses)&#10;&#10;Without memcheck it is wrong-result: AssertionError: 1,118 of 4,096 elements are NaN on one side only; first at [0, 0, 64]: nan, expected -0.5668&#10;915 of 4,096 elements are off, by up to 3.72e+19 against a limit of 0.027; first at [0, 16, 64]: -1.42674e+19, expected 0.306549" />
<system-out>kernels/split_reduce/test_decoding.py:46: in test_merge
    assert_close(merged, reference.merge(records))
E   AssertionError: 3,072 of 4,096 elements are NaN on one side only; first at [0, 0, 64]: nan, expected -0.5668</system-out>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live2-head128-bf16-warps2-materialized]" time="0.012">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 32, 1848, 256, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live2-head128-bf16-warps2-advanced]" time="0.011">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 255, 344, 256, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head128-bf16-warps2-inline]" time="0.011">
<properties>
<property name="triton-compat.outcome" value="memory-fault" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 32, 1792, 256, []]]" />
</properties>
<error type="memory-fault" message="_merge: Invalid __global__ read of size 4 bytes, at decoding.py:87&#10;    by thread (32,0,0) in block (21,0,0) Access to 0x7fb0d70b42e0 is out of bounds and is 705,249 bytes after the nearest allocation at 0x7fb0d6e00000 of size 2,129,920 bytes (256 such accesses)&#10;&#10;Without memcheck it is wrong-result: AssertionError: 1,536 of 4,096 elements are NaN on one side only; first at [0, 0, 64]: nan, expected -0.0525704&#10;507 of 4,096 elements are off, by up to 8.38e+17 against a limit of 0.00273; first at [0, 16, 64]: -0.0539551, expected -0.0011458" />
<system-out>kernels/split_reduce/test_decoding.py:46: in test_merge
    assert_close(merged, reference.merge(records))
E   AssertionError: 3,072 of 4,096 elements are NaN on one side only; first at [0, 0, 64]: nan, expected -0.0525704</system-out>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head128-bf16-warps2-materialized]" time="0.012">
<properties>
<property name="triton-compat.outcome" value="memory-fault" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 32, 1848, 256, []]]" />
</properties>
<error type="memory-fault" message="_merge: Invalid __global__ read of size 4 bytes, at decoding.py:87&#10;    by thread (32,0,0) in block (20,0,0) Access to 0x7fb10588d650 is out of bounds and is 546,385 bytes after the nearest allocation at 0x7fb105600000 of size 2,129,920 bytes (256 such accesses)&#10;&#10;Without memcheck it is wrong-result: AssertionError: 2,002 of 4,096 elements are off, by up to 2.81e+18 against a limit of 0.00351; first at [0, 0, 64]: -0.0634766, expected -0.0525704" />
<system-out>kernels/split_reduce/test_decoding.py:46: in test_merge
    assert_close(merged, reference.merge(records))
E   AssertionError: 2,048 of 4,096 elements are NaN on one side only; first at [0, 16, 0]: nan, expected 0.0124963
E   986 of 4,096 elements are off, by up to 0.191 against a limit of 0.00278; first at [0, 0, 64]: -0.0634766, expected -0.0525704</system-out>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head128-bf16-warps2-advanced]" time="0.016">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 255, 344, 256, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits8-live3-head64-fp32-warps1-inline]" time="0.116">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 53, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits8-live3-head64-fp32-warps1-materialized]" time="0.010">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 53, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits8-live3-head64-fp32-warps1-advanced]" time="0.011">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 56, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits64-live50-head128-fp16-warps4-inline]" time="0.027">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 168, 0, 512, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits64-live50-head128-fp16-warps4-materialized]" time="0.010">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 168, 0, 512, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits64-live50-head128-fp16-warps4-advanced]" time="0.011">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 166, 0, 512, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits2-live1-head64-fp16-warps1-inline]" time="0.249">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="2" />
<property name="triton-compat.kernels" value="[[&quot;_attend_split&quot;, 48, 0, 1024, []], [&quot;_merge&quot;, 25, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits2-live1-head64-fp16-warps1-materialized]" time="0.011">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="2" />
<property name="triton-compat.kernels" value="[[&quot;_attend_split&quot;, 48, 0, 1024, []], [&quot;_merge&quot;, 25, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits2-live1-head64-fp16-warps1-advanced]" time="0.009">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="2" />
<property name="triton-compat.kernels" value="[[&quot;_attend_split&quot;, 48, 0, 1024, []], [&quot;_merge&quot;, 23, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits7-live5-head80-fp32-warps4-inline]" time="0.013">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="2" />
<property name="triton-compat.kernels" value="[[&quot;_attend_split&quot;, 48, 0, 2048, []], [&quot;_merge&quot;, 32, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits7-live5-head80-fp32-warps4-materialized]" time="0.010">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="2" />
<property name="triton-compat.kernels" value="[[&quot;_attend_split&quot;, 48, 0, 2048, []], [&quot;_merge&quot;, 32, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits7-live5-head80-fp32-warps4-advanced]" time="0.010">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="2" />
<property name="triton-compat.kernels" value="[[&quot;_attend_split&quot;, 48, 0, 2048, []], [&quot;_merge&quot;, 32, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits16-live13-head128-bf16-warps2-inline]" time="0.013">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="2" />
<property name="triton-compat.kernels" value="[[&quot;_attend_split&quot;, 48, 0, 2048, []], [&quot;_merge&quot;, 48, 0, 256, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits16-live13-head128-bf16-warps2-materialized]" time="0.010">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="2" />
<property name="triton-compat.kernels" value="[[&quot;_attend_split&quot;, 48, 0, 2048, []], [&quot;_merge&quot;, 48, 0, 256, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits16-live13-head128-bf16-warps2-advanced]" time="0.010">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="2" />
<property name="triton-compat.kernels" value="[[&quot;_attend_split&quot;, 48, 0, 2048, []], [&quot;_merge&quot;, 48, 0, 256, []]]" />
</properties>
</testcase>
</testsuite>
<testsuite name="rope" tests="31" failures="0" errors="1" skipped="0">
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens1-head128-fp16-interleaved]" time="0.419">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 221, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens1-head128-fp16-half-split]" time="0.011">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 126, 0, 4096, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens1-head80-fp32-interleaved]" time="0.010">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 153, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens1-head80-fp32-half-split]" time="0.010">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 162, 0, 8192, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens63-head128-fp16-interleaved]" time="0.005">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 221, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens63-head128-fp16-half-split]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 126, 0, 4096, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens63-head80-fp32-interleaved]" time="0.005">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 153, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens63-head80-fp32-half-split]" time="0.008">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 162, 0, 8192, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens64-head128-fp16-interleaved]" time="0.005">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 221, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens64-head128-fp16-half-split]" time="0.007">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 126, 0, 4096, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens64-head80-fp32-interleaved]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 153, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens64-head80-fp32-half-split]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 162, 0, 8192, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens65-head128-fp16-interleaved]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 221, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens65-head128-fp16-half-split]" time="0.005">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 126, 0, 4096, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens65-head80-fp32-interleaved]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 153, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens65-head80-fp32-half-split]" time="0.008">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 162, 0, 8192, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens777-head128-fp16-interleaved]" time="0.119">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 221, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens777-head128-fp16-half-split]" time="0.005">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 126, 0, 4096, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens777-head80-fp32-interleaved]" time="0.024">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 153, 0, 0, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens777-head80-fp32-half-split]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 162, 0, 8192, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens1-inline]" time="0.195">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 100, 0, 40960, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens1-materialized]" time="0.012">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 100, 0, 40960, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens63-inline]" time="0.024">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 100, 0, 40960, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens63-materialized]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 100, 0, 40960, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens64-inline]" time="0.008">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 100, 0, 40960, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens64-materialized]" time="0.005">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 100, 0, 40960, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens65-inline]" time="0.007">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 100, 0, 40960, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens65-materialized]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 100, 0, 40960, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens777-inline]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 100, 0, 40960, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens777-materialized]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 100, 0, 40960, []]]" />
</properties>
</testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_unmasked_table_read[tokens65]" time="0.010">
<properties>
<property name="triton-compat.outcome" value="memory-fault" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.control" value="memory-fault" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 104, 0, 40960, []]]" />
</properties>
<error type="memory-fault" message="_project_and_rotate: Invalid __global__ read of size 16 bytes, at rotary.py:62&#10;    by thread (32,0,0) in block (1,2,0) Access to 0x7fc20e839610 is out of bounds and is 785 bytes after the nearest allocation at 0x7fc20e835200 of size 16,640 bytes (256 such accesses)" />
<system-out>kernels/rope/test_rotary.py:37: in test_unmasked_table_read
    check_fused(tokens, "inline", mask_table=False)
kernels/rope/test_rotary.py:16: in check_fused
    assert_close(projected, reference.project_and_rotate(x, weight, table, query_and_key_heads))
E   AssertionError: 192 of 16,640 elements are NaN on one side only; first at [64, 0, 0]: nan, expected -10.6226</system-out>
</testcase>
</testsuite>
<testsuite name="paged_attention" tests="5" failures="1" errors="1" skipped="0">
<testcase classname="kernels/paged_attention/test_prefill.py" name="test_paged_equals_contiguous[tokens200]" time="1.022">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="2" />
<property name="triton-compat.kernels" value="[[&quot;_attend&quot;, 186, 0, 81920, []]]" />
</properties>
</testcase>
<testcase classname="kernels/paged_attention/test_prefill.py" name="test_paged_equals_contiguous[tokens4096]" time="0.059">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="2" />
<property name="triton-compat.kernels" value="[[&quot;_attend&quot;, 186, 0, 81920, []]]" />
</properties>
</testcase>
<testcase classname="kernels/paged_attention/test_prefill.py" name="test_paged_equals_contiguous[tokens32768]" time="0.424">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="2" />
<property name="triton-compat.kernels" value="[[&quot;_attend&quot;, 186, 0, 81920, []]]" />
</properties>
</testcase>
<testcase classname="kernels/paged_attention/test_prefill.py" name="test_32_bit_offsets[tokens32768]" time="0.318">
<properties>
<property name="triton-compat.outcome" value="memory-fault" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.control" value="wrong-result memory-fault" />
<property name="triton-compat.kernels" value="[[&quot;_attend&quot;, 184, 0, 81920, []]]" />
</properties>
<error type="memory-fault" message="_attend: Invalid __global__ read of size 16 bytes, at attention.py:41&#10;    by thread (32,0,0) in block (38,0,0) Access to 0x7fc0d5a02000 is out of bounds and is 3,563,053,056 bytes before the nearest allocation at 0x7fc1aa000000 of size 536,870,912 bytes (256 such accesses)&#10;&#10;Without memcheck it is memory-fault: _attend, launched at kernels/paged_attention/attention.py:68 on a grid of (313, 64, 3): CUDA error: an illegal memory access was encountered" />
<system-out>kernels/paged_attention/test_prefill.py:74: in test_32_bit_offsets
    check(batch, wide_offsets=False)
kernels/paged_attention/test_prefill.py:56: in check
    pytest.fail(f"{int((~paged.isfinite()).sum()):,} of {paged.numel():,} elements are not finite")
E   Failed: 229,113,856 of 268,435,456 elements are not finite</system-out>
</testcase>
<testcase classname="kernels/paged_attention/test_prefill.py" name="test_stale_rows[tokens200]" time="0.353">
<properties>
<property name="triton-compat.outcome" value="wrong-result" />
<property name="triton-compat.launches" value="2" />
<property name="triton-compat.control" value="wrong-result" />
<property name="triton-compat.kernels" value="[[&quot;_attend&quot;, 185, 0, 81920, []], [&quot;_attend&quot;, 186, 0, 81920, []]]" />
</properties>
<failure type="wrong-result" message="Failed: 4,096 of 102,400 elements are not finite" />
<system-out>kernels/paged_attention/test_prefill.py:80: in test_stale_rows
    check(batch, mask_unused_rows=False)
kernels/paged_attention/test_prefill.py:56: in check
    pytest.fail(f"{int((~paged.isfinite()).sum()):,} of {paged.numel():,} elements are not finite")
E   Failed: 4,096 of 102,400 elements are not finite</system-out>
</testcase>
</testsuite>
<testsuite name="chunked_prefill" tests="6" failures="1" errors="0" skipped="0">
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens32]" time="0.909">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="12" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 126, 0, 4096, []], [&quot;_attend&quot;, 186, 0, 81920, []]]" />
</properties>
</testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens511]" time="0.048">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="12" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 126, 0, 4096, []], [&quot;_attend&quot;, 186, 0, 81920, []]]" />
</properties>
</testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens512]" time="0.019">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="12" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 126, 0, 4096, []], [&quot;_attend&quot;, 186, 0, 81920, []]]" />
</properties>
</testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens513]" time="0.099">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="18" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 126, 0, 4096, []], [&quot;_attend&quot;, 186, 0, 81920, []]]" />
</properties>
</testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens1500]" time="0.072">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="24" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 126, 0, 4096, []], [&quot;_attend&quot;, 186, 0, 81920, []]]" />
</properties>
</testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_batch_axis_on_the_wrong_side[tokens513]" time="0.653">
<properties>
<property name="triton-compat.outcome" value="wrong-result" />
<property name="triton-compat.launches" value="18" />
<property name="triton-compat.control" value="wrong-result" />
<property name="triton-compat.kernels" value="[[&quot;_rotate&quot;, 126, 0, 4096, []], [&quot;_attend&quot;, 186, 0, 81920, []]]" />
</properties>
<failure type="wrong-result" message="AssertionError: 65,441 of 65,664 elements are off, by up to 5.53 against a limit of 0.00859; first at [1, 0]: 2.7832, expected 2.27344" />
<system-out>kernels/chunked_prefill/test_chunks.py:23: in test_batch_axis_on_the_wrong_side
    check(tokens, batch_axis=1)
kernels/chunked_prefill/test_chunks.py:11: in check
    assert_close(chunked, model.prefill_whole(weights, prompt))
E   AssertionError: 65,441 of 65,664 elements are off, by up to 5.53 against a limit of 0.00859; first at [1, 0]: 2.7832, expected 2.27344</system-out>
</testcase>
</testsuite>
<testsuite name="graph_reuse" tests="6" failures="2" errors="0" skipped="0">
<testcase classname="kernels/graph_reuse/test_rebuilding.py" name="test_rebuilt_graphs[drops-pre-norm-eager]" time="0.395">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="8" />
<property name="triton-compat.kernels" value="[[&quot;_add_and_norm&quot;, 16, 0, 16, []], [&quot;_rotate&quot;, 233, 0, 0, []], [&quot;_add_and_norm&quot;, 16, 0, 16, []]]" />
</properties>
</testcase>
<testcase classname="kernels/graph_reuse/test_rebuilding.py" name="test_rebuilt_graphs[drops-pre-norm-captured]" time="0.579">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="8" />
<property name="triton-compat.kernels" value="[[&quot;_add_and_norm&quot;, 16, 0, 16, []], [&quot;_rotate&quot;, 233, 0, 0, []], [&quot;_add_and_norm&quot;, 16, 0, 16, []]]" />
</properties>
</testcase>
<testcase classname="kernels/graph_reuse/test_rebuilding.py" name="test_rebuilt_graphs[mixed-eager]" time="0.021">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="20" />
<property name="triton-compat.kernels" value="[[&quot;_add_and_norm&quot;, 16, 0, 16, []], [&quot;_rotate&quot;, 233, 0, 0, []], [&quot;_add_and_norm&quot;, 16, 0, 16, []]]" />
</properties>
</testcase>
<testcase classname="kernels/graph_reuse/test_rebuilding.py" name="test_rebuilt_graphs[mixed-captured]" time="0.578">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="20" />
<property name="triton-compat.kernels" value="[[&quot;_add_and_norm&quot;, 16, 0, 16, []], [&quot;_rotate&quot;, 233, 0, 0, []], [&quot;_add_and_norm&quot;, 16, 0, 16, []]]" />
</properties>
</testcase>
<testcase classname="kernels/graph_reuse/test_rebuilding.py" name="test_reset_keeps_a_pointer[eager]" time="0.843">
<properties>
<property name="triton-compat.outcome" value="wrong-result" />
<property name="triton-compat.launches" value="6" />
<property name="triton-compat.control" value="wrong-result" />
<property name="triton-compat.kernels" value="[[&quot;_add_and_norm&quot;, 16, 0, 16, []], [&quot;_rotate&quot;, 233, 0, 0, []]]" />
</properties>
<failure type="wrong-result" message="AssertionError: 4,224 of 4,224 elements are off, by up to 25.1 against a limit of 1.46e-05; first at [0, 0, 0]: -1.60959, expected 0.891587" />
<system-out>kernels/graph_reuse/test_rebuilding.py:39: in test_reset_keeps_a_pointer
    check(DROPS_PRE_NORM, capture, forget_pre_norm=False)
kernels/graph_reuse/test_rebuilding.py:24: in check
    assert_close(runner.run(x, residual, table), reference.rotate(normed, table, "interleaved"))
E   AssertionError: 4,224 of 4,224 elements are off, by up to 25.1 against a limit of 1.46e-05; first at [0, 0, 0]: -1.60959, expected 0.891587</system-out>
</testcase>
<testcase classname="kernels/graph_reuse/test_rebuilding.py" name="test_reset_keeps_a_pointer[captured]" time="0.397">
<properties>
<property name="triton-compat.outcome" value="wrong-result" />
<property name="triton-compat.launches" value="8" />
<property name="triton-compat.control" value="wrong-result" />
<property name="triton-compat.kernels" value="[[&quot;_add_and_norm&quot;, 16, 0, 16, []], [&quot;_rotate&quot;, 233, 0, 0, []]]" />
</properties>
<failure type="wrong-result" message="AssertionError: 4,224 of 4,224 elements are off, by up to 25.1 against a limit of 1.46e-05; first at [0, 0, 0]: -1.60959, expected 0.891587" />
<system-out>kernels/graph_reuse/test_rebuilding.py:39: in test_reset_keeps_a_pointer
    check(DROPS_PRE_NORM, capture, forget_pre_norm=False)
kernels/graph_reuse/test_rebuilding.py:24: in check
    assert_close(runner.run(x, residual, table), reference.rotate(normed, table, "interleaved"))
E   AssertionError: 4,224 of 4,224 elements are off, by up to 25.1 against a limit of 1.46e-05; first at [0, 0, 0]: -1.60959, expected 0.891587</system-out>
</testcase>
</testsuite>
</testsuites>