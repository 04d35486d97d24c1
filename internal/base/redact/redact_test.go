package redact

import "testing"

func TestURLs(t *testing.T) {
	for text, want := range map[string]string{
		"no URL: a@b":                                  "no URL: a@b",
		"s3://bucket/mail@host/?.csv":                  "s3://bucket/mail@host/?.csv",
		"'s3://id:se/cr@t@bucket/k' and 's3://b/x@y'":  "'s3://******@bucket/k' and 's3://b/x@y'",
		"s3://bucket/day=0?/token=a":                   "s3://bucket/day=0?/token=a",
		"http://a:1;https://user:pw@b:2":               "http://a:1;https://******@b:2",
		"https://host/k?X-Amz-Signature=abc: not read": "https://host/k?****** not read",
	} {
		if got := URLs(text); got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
}
