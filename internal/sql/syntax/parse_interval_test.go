package syntax

import "testing"

var intervalExamples = []example{
	{"'2' YEAR", "(Interval Months:24 YearMonth)"},
	{"'0' MONTH", "(Interval YearMonth)"},
	{"'010' quarters", "(Interval Months:30 YearMonth)"},
	{"'-1-08' YEAR(3) TO MONTH", "(Interval Months:-20 YearMonth)"},
	{"'100' DAY", "(Interval Micros:8640000000000)"},
	{"-'-1.5' SECOND(2, 3)", "(Interval Micros:1500000 Clock)"},
	{"'1 01:01:01.000001' DAY TO SECOND(6)", "(Interval Micros:90061000001 Clock)"},
	{"'-1 12' DAY TO HOUR", "(Interval Micros:-129600000000 Clock)"},
	{"'90:30' MINUTE TO SECOND", "(Interval Micros:5430000000 Clock)"},
	{"3 days", "(Interval Micros:259200000000)"},
	{"-3 MONTH", "(Interval Months:-3 YearMonth)"},
	{"'1 week'", "(Interval Micros:604800000000)"},
	{"'1.5 Years -2mons 1ms'", "(Interval Months:16 Micros:1000 Clock)"},
	{"'1 day -01:00 ago'", "(Interval Micros:-82800000000 Clock)"},
	{"(a + 1) HOUR", "((a + 1) * (Interval Micros:3600000000 Clock))"},
	{"? YEAR", "((Param) * (Interval Months:12 YearMonth))"},
	{"- 1", "(INTERVAL - 1)"},
}

func TestIntervals(t *testing.T) {
	checkTrees(t, "SELECT INTERVAL ", intervalExamples, firstExpression)
}
