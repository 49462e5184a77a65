<?xml version='1.0' encoding='utf-8'?>
<testsuites name="triton-compat">
<testsuite name="split_reduce" tests="2" failures="0" errors="1" skipped="0">
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live2-head128-bf16-warps2-inline]" time="0.694">
<properties>
<property name="triton-compat.outcome" value="memory-fault" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 32, 1792, 256, []]]" />
</properties>
<error type="memory-fault" message="_merge: Invalid __global__ read of size 4 bytes, at decoding.py:87&#10;    by thread (32,0,0) in block (17,0,0) Access to 0x7f3e7d228d90 is out of bounds and is 134,545 bytes after the nearest allocation at 0x7f3e7d000000 of size 2,129,920 bytes (256 such accesses)&#10;&#10;Without memcheck it is wrong-result: AssertionError: 1,118 of 4,096 elements are NaN on one side only; first at [0, 0, 64]: nan, expected -0.5668&#10;915 of 4,096 elements are off, by up to 3.72e+19 against a limit of 0.027; first at [0, 16, 64]: -1.42674e+19, expected 0.306549" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live2-head128-bf16-warps2-advanced]" time="0.011">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 255, 344, 256, []]]" />
</properties>
</testcase>
</testsuite>
<testsuite name="rope" tests="1" failures="0" errors="1" skipped="0">
<testcase classname="kernels/rope/test_rotary.py" name="test_unmasked_table_read[tokens65]" time="0.012">
<properties>
<property name="triton-compat.outcome" value="memory-fault" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.control" value="memory-fault" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 104, 0, 40960, []]]" />
</properties>
<error type="memory-fault" message="_project_and_rotate: Invalid __global__ read of size 16 bytes, at rotary.py:62&#10;    by thread (32,0,0) in block (1,2,0) Access to 0x7fe1a0839610 is out of bounds and is 785 bytes after the nearest allocation at 0x7fe1a0835200 of size 16,640 bytes (256 such accesses)" />
</testcase>
</testsuite>
</testsuites>