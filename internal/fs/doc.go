// Package fs lists, reads and writes files, on local disks and in S3, within the paths that queries may use. It commits
// changes to a table's directory, and caches what is learnt from files. It knows no file format, and may import data and base.
package fs
