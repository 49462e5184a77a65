<?xml version='1.0' encoding='utf-8'?>
<testsuites name="triton-compat">
<testsuite name="theirs" tests="2" failures="1" errors="0" skipped="0">
<testcase classname="test_a" name="test_b" time="0.000">
<properties>
<property name="triton-compat.outcome" value="passed" />
</properties>
</testcase>
<testcase classname="test_a" name="test_c" time="0.000">
<properties>
<property name="triton-compat.outcome" value="wrong-result" />
</properties>
<failure type="wrong-result" message="1 != 2" />
</testcase>
</testsuite>
</testsuites>