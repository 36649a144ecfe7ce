package yarn

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"

	"github.com/virga/virga/internal/hadoop"
	"github.com/virga/virga/internal/hadoop/yarnapi"
	"github.com/virga/virga/plugin/yarn/internal/appmaster"
)

// stagingRoot returns the folder in which each of the user's applications has its own.
func (m *manager) stagingRoot() (*url.URL, error) {
	given := stagingDir.In(m.app.Conf)
	root, err := url.Parse(given)
	if err != nil || !path.IsAbs(root.Path) || cmp.Or(root.Scheme, "hdfs") != "hdfs" {
		return nil, fmt.Errorf("%s must be an absolute path or an hdfs:// URL, not %q", stagingDir.Name, given)
	}
	if root.Host == "" {
		const key = "fs.defaultFS"
		usual, err := url.Parse(m.site[key])
		if err != nil || usual.Scheme != "hdfs" || usual.Host == "" {
			return nil, fmt.Errorf("the nodes fetch the program from HDFS, but Hadoop's %s is %q: set %s to hdfs://HOST/FOLDER", key, m.site[key], stagingDir.Name)
		}
		root.Host = usual.Host
	}
	return &url.URL{Scheme: "hdfs", Host: root.Host, Path: path.Join(root.Path, hadoop.User(), ".virgaStaging")}, nil
}

// staging is an application's folder.
type staging struct {
	url   *url.URL
	files hadoop.Files
}

// stage fills a new folder with Hadoop's settings and some local files. It takes and returns them by their names in a container,
// which must be our own: a NodeManager writes them, and those on HDFS, into a shell script.
func stage(ctx context.Context, site hadoop.Site, folder *url.URL, local map[string]string) (_ map[string]yarnapi.File, err error) {
	s := staging{url: folder}
	if s.files, err = site.OpenHDFS(folder.Host); err != nil {
		return nil, err
	}
	defer s.files.Close()
	if err = s.files.MkdirAll(path.Dir(folder.Path)); err == nil {
		err = s.files.MkdirPrivate(folder.Path)
	}
	if err != nil {
		return nil, err
	}
	staged := map[string]yarnapi.File{}
	staged[appmaster.SiteFile], err = s.put(appmaster.SiteFile, bytes.NewReader(site.XML()))
	for name, from := range local {
		if err == nil {
			staged[name], err = s.upload(ctx, name, from)
		}
	}
	if err != nil {
		return nil, errors.Join(cmp.Or(context.Cause(ctx), err), s.files.RemoveAll(folder.Path))
	}
	return staged, nil
}

func (s staging) upload(ctx context.Context, name, from string) (yarnapi.File, error) {
	file, err := os.Open(from)
	if err != nil {
		return yarnapi.File{}, err
	}
	shut := func() { _ = file.Close() } // It is only read.
	defer shut()
	defer context.AfterFunc(ctx, shut)()
	return s.put(name, file)
}

func (s staging) put(name string, content io.Reader) (none yarnapi.File, _ error) {
	place := s.url.JoinPath(path.Base(name))
	file, err := s.files.Create(place.Path)
	if err != nil {
		return none, err
	}
	_, err = io.Copy(file, content)
	if err := cmp.Or(err, file.Close()); err != nil {
		return none, err
	}
	info, err := s.files.Stat(place.Path)
	if err != nil {
		return none, err
	}
	return yarnapi.File{URL: place.String(), Size: info.Size(), Modified: info.ModTime()}, nil
}
