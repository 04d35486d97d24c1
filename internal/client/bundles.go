package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/udf/bundle"
	"github.com/flottdb/flott/internal/udf/disk"
)

const (
	sharedJarsPath = "/v1/shared-jars"
	archiveType    = "application/zip"
)

// SharedBundle is a bundle under a shared name.
type SharedBundle struct {
	Name     string
	Hash     bundle.Hash
	Size     int64
	Added    time.Time
	Manifest *bundle.Manifest
}

// sharedList is the shared bundles, and the cluster's settings that decide what a client uploads.
type sharedList struct {
	Jars             []SharedBundle
	SharingEnabled   bool
	SharablePatterns []string
	UploadsDisabled  bool
}

// Bundles lists the shared bundles by name.
func (c *Client) Bundles(ctx context.Context) ([]SharedBundle, error) {
	var list sharedList
	err := c.Get(ctx, sharedJarsPath, &list)
	return list.Jars, err
}

// ShareBundle adds a shared bundle, or replaces the one of that name.
func (c *Client) ShareBundle(ctx context.Context, name string, archive []byte) (shared SharedBundle, err error) {
	if err = bundle.CheckName(name); err == nil {
		err = c.call(ctx, request{method: http.MethodPut, path: bundlePath(name), contentType: archiveType, body: bytesBody(archive), repeat: repeatAlways}, &shared)
	}
	return shared, err
}

// RemoveBundle ends the sharing of a name.
func (c *Client) RemoveBundle(ctx context.Context, name string) error {
	if err := bundle.CheckName(name); err != nil {
		return err
	}
	if err := c.findLeader(ctx); err != nil {
		return err
	}
	return c.call(ctx, request{method: http.MethodDelete, path: bundlePath(name)}, &struct{}{})
}

func bundlePath(name string) string { return sharedJarsPath + "/" + url.PathEscape(name) }

// sendWithJars is send for a statement or a job under cfg, whose pipeline.jars it first brings to the JobManager.
func (c *Client) sendWithJars(ctx context.Context, r request, cfg *config.Config) (body io.ReadCloser, err error) {
	path := r.path + "?"
	if strings.Contains(r.path, "?") {
		path = r.path + "&"
	}
	// If another client replaces a shared bundle between the listing and the request, the second attempt shares nothing.
	for _, mayShare := range [...]bool{true, false} {
		if len(config.Jars.Get(cfg)) > 0 {
			own, err := c.stage(ctx, cfg, mayShare)
			if err != nil {
				return nil, err
			}
			r.path = path + own.Encode()
			traceOf(ctx).lap("bundles")
		}
		submitting, answered := traceOf(ctx).submission(ctx)
		body, err = c.send(submitting, r)
		answered()
		if !refusedWith(err, http.StatusGone) {
			break
		}
	}
	return body, err
}

// stage uploads what the JobManager lacks, and returns the parameters by which a request names its own bundles.
func (c *Client) stage(ctx context.Context, cfg *config.Config, mayShare bool) (url.Values, error) {
	jars, err := disk.Jars(config.Jars.Get(cfg))
	if err != nil {
		return nil, err
	}
	var list sharedList
	if err := c.Get(ctx, sharedJarsPath, &list); err != nil {
		return nil, err
	}
	list.SharingEnabled = list.SharingEnabled && mayShare && config.JarSharing.Get(cfg)
	if config.SharableJarPatterns.IsSet(cfg) {
		list.SharablePatterns = config.SharableJarPatterns.Get(cfg)
	}
	if config.JarUploadsDisabled.IsSet(cfg) {
		list.UploadsDisabled = config.JarUploadsDisabled.Get(cfg)
	}
	own := url.Values{}
	for _, name := range slices.Sorted(maps.Keys(jars)) {
		if err := c.stageFile(ctx, jars[name], &list, own); err != nil {
			return nil, err
		}
	}
	return own, nil
}

func (c *Client) stageFile(ctx context.Context, path string, list *sharedList, own url.Values) error {
	file, err := c.files.Describe(path)
	switch {
	case list.UploadsDisabled && errors.Is(err, fs.ErrNotExist):
		// The client need not have a copy of what is pre-installed.
		return nil
	case err != nil:
		return fmt.Errorf("%s: %w", config.Jars.Name(), err)
	case list.UploadsDisabled:
		own.Add("installed", file.Hash.String()+":"+file.Name)
		return nil
	}
	sharable, err := disk.Sharable(file.Name, list.SharablePatterns)
	if err != nil {
		return err
	}
	sharable = sharable && list.SharingEnabled
	if slices.ContainsFunc(list.Jars, func(b SharedBundle) bool { return b.Hash == file.Hash }) && (sharable || !c.mayUpload(ctx)) {
		own.Add("shared", file.Hash.String()+":"+file.Name)
		return nil
	}
	err = c.upload(ctx, path, file.Name, sharable, own)
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Status == http.StatusForbidden {
		refusal.Messages = append(refusal.Messages, fmt.Sprintf("%s names %s, which the cluster lacks, so have an admin share it with 'client bundle add'", config.Jars.Name(), path))
	}
	return err
}

// mayUpload is false if the caller's role is known to forbid it.
func (c *Client) mayUpload(ctx context.Context) bool {
	var caller struct{ Role string }
	return c.authorization.Load() == nil || c.Get(ctx, "/v1/caller", &caller) != nil || caller.Role != "query"
}

func (c *Client) upload(ctx context.Context, path, name string, share bool, own url.Values) error {
	archive, err := disk.Read(path)
	if err != nil {
		return err
	}
	if share {
		shared, err := c.ShareBundle(ctx, name, archive)
		own.Add("shared", shared.Hash.String()+":"+name)
		return err
	}
	var answer struct{ Upload string }
	err = c.call(ctx, request{method: http.MethodPost, path: "/v1/job-jars?name=" + url.QueryEscape(name), contentType: archiveType, body: bytesBody(archive), repeat: repeatAlways}, &answer)
	own.Add("upload", answer.Upload)
	return err
}

// WithBundleSettings returns cfg with those of the job-level settings that decide what the client uploads. Later settings win.
func WithBundleSettings(cfg *config.Config, settings ...map[string]string) (*config.Config, error) {
	var values map[string]string
	for _, given := range settings {
		for _, key := range [...]string{config.Jars.Name(), config.SharableJarPatterns.Name(), config.JarUploadsDisabled.Name()} {
			if value, ok := given[key]; ok {
				if values == nil {
					values = map[string]string{}
				}
				values[key] = value
			}
		}
	}
	return cfg.With(values)
}

// needsNoBundles reports whether a statement is of a kind that never calls a function. Such a one can mend a bad pipeline.jars.
func needsNoBundles(sql string) bool {
	sql = strings.TrimSpace(sql)
	return slices.ContainsFunc([]string{"SET", "RESET", "USE", "DROP"}, func(keyword string) bool {
		return strings.EqualFold(sql[:min(len(keyword), len(sql))], keyword)
	})
}
