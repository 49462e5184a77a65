<?xml version='1.0' encoding='utf-8'?>
<testsuites name="triton-compat">
<testsuite name="split_reduce" tests="2" failures="0" errors="0" skipped="0">
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live2-head128-bf16-warps2-inline]" time="0.011">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 255, 72, 512, []]]" />
</properties>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live2-head128-bf16-warps2-advanced]" time="0.010">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 255, 72, 512, []]]" />
</properties>
</testcase>
</testsuite>
<testsuite name="rope" tests="1" failures="0" errors="1" skipped="0">
<testcase classname="kernels/rope/test_rotary.py" name="test_unmasked_table_read[tokens65]" time="0.009">
<properties>
<property name="triton-compat.outcome" value="memory-fault" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.control" value="memory-fault" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 116, 0, 40960, []]]" />
</properties>
<error type="memory-fault" message="_project_and_rotate: Invalid __global__ read of size 16 bytes, at rotary.py:62&#10;    by thread (32,0,0) in block (1,2,0) Access to 0x7f5460839600 is out of bounds and is 769 bytes after the nearest allocation at 0x7f5460835200 of size 16,640 bytes (256 such accesses)" />
</testcase>
</testsuite>
</testsuites>