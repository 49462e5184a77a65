<?xml version='1.0' encoding='utf-8'?>
<testsuites name="triton-compat">
<testsuite name="split_reduce" tests="2" failures="0" errors="0" skipped="2">
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live2-head128-bf16-warps2-inline]" time="3.216">
<properties>
<property name="triton-compat.outcome" value="interpreted" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 255, 328, 256, []]]" />
</properties>
<skipped type="interpreted" message="" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live2-head128-bf16-warps2-advanced]" time="3.024">
<properties>
<property name="triton-compat.outcome" value="interpreted" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 255, 336, 256, []]]" />
</properties>
<skipped type="interpreted" message="" />
</testcase>
</testsuite>
<testsuite name="rope" tests="1" failures="0" errors="1" skipped="0">
<testcase classname="kernels/rope/test_rotary.py" name="test_unmasked_table_read[tokens65]" time="1.373">
<properties>
<property name="triton-compat.outcome" value="memory-fault" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.control" value="memory-fault" />
<property name="triton-compat.kernels" value="[[&quot;_project_and_rotate&quot;, 95, 0, 40960, []]]" />
</properties>
<error type="memory-fault" message="_project_and_rotate reads up to 16,128 bytes past the end of `table` (16,640 bytes); 4032 of 4096 lanes are outside in program (1, 0, 0), at kernels/rope/rotary.py:62&#10;    angles = tl.load(table + token[:, None] * HEAD + col)" />
</testcase>
</testsuite>
</testsuites>