<?xml version='1.0' encoding='utf-8'?>
<testsuites name="triton-compat">
<testsuite name="suite" tests="4" failures="1" errors="2" skipped="0">
<testcase classname="test_file.py" name="racy" time="0.000">
<properties>
<property name="triton-compat.outcome" value="wrong-result" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.note" value="A note" />
<property name="triton-compat.flaky" value="2/4" />
</properties>
<failure type="wrong-result" message="A race" />
<system-out>Its output</system-out>
</testcase>
<testcase classname="test_file.py" name="timed" time="0.000">
<properties>
<property name="triton-compat.outcome" value="passed" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;copy&quot;, 16, 0, 0, [4.0, 4.5]]]" />
</properties>
</testcase>
<testcase classname="test_file.py" name="xfail" time="0.000">
<properties>
<property name="triton-compat.outcome" value="error" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.known" value="Its own xfail" />
</properties>
<error type="error" message="" />
</testcase>
<testcase classname="test_file.py" name="lost" time="0.000">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
</properties>
<error type="not-run" message="Interrupted" />
</testcase>
</testsuite>
</testsuites>