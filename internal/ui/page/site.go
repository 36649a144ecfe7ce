// Package page renders the UI's pages. Users' text reaches them only as text nodes and attribute values, which are escaped.
package page

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/virga/virga/internal/ui/model"
)

//go:embed static
var static embed.FS

// Site is the pages of a source's applications.
type Site struct {
	model.Source
	// IsLive is set if it has one application, which runs.
	IsLive bool
	// Cancel, unless it is nil, cancels one of that application's jobs.
	Cancel func(job int)
}

// view is one request for a page about an application.
type view struct {
	Site
	*model.Application
	request *http.Request
}

// content is what a page has of its own. Its title is empty if there is no such page.
type content struct {
	title string
	body  g.Node
}

var tabs = []struct{ name, path string }{
	{"Jobs", ""}, {"Stages", "/stages"}, {"Streams", "/streams"}, {"Timeline", "/timeline"}, {"Workers", "/workers"}, {"Storage", "/storage"}, {"Settings", "/settings"},
}

// AddTo adds the site's routes.
func (s Site) AddTo(mux *http.ServeMux) {
	addStatic(mux)
	mux.HandleFunc("GET /{$}", s.home)
	add := func(tab, path string, render func(view) content) {
		mux.HandleFunc("GET /applications/{app}"+path, func(w http.ResponseWriter, r *http.Request) {
			var page g.Node
			err := s.View(r.Context(), r.PathValue("app"), func(a *model.Application) error {
				v := view{s, a, r}
				c := render(v)
				if c.title == "" {
					return model.ErrNotFound
				}
				page = v.frame(tab, c)
				return nil
			})
			respond(w, page, err)
		})
	}
	add("Jobs", "", view.overview)
	add("Jobs", "/jobs/{id}", view.job)
	add("Stages", "/stages", view.stages)
	add("Stages", "/stages/{id}", view.stage)
	add("Streams", "/streams", view.streams)
	add("Streams", "/streams/{run}", view.stream)
	add("Timeline", "/timeline", view.timelinePage)
	add("Workers", "/workers", view.workers)
	add("Workers", "/workers/{id}", view.worker)
	add("Storage", "/storage", view.storage)
	add("Settings", "/settings", view.settings)
	if s.Cancel != nil {
		mux.HandleFunc("POST /applications/{app}/jobs/{id}/cancel", s.cancel)
	}
}

func addStatic(mux *http.ServeMux) { mux.Handle("GET /static/{file}", http.FileServerFS(static)) }

func (s Site) home(w http.ResponseWriter, r *http.Request) {
	all, err := s.List(r.Context())
	if err == nil && s.IsLive {
		http.Redirect(w, r, pathOf(all[0].ID), http.StatusFound)
		return
	}
	respond(w, document("Applications", false, nil, applications(r, all)), err)
}

func (s Site) cancel(w http.ResponseWriter, r *http.Request) {
	var id int
	var path string
	err := s.View(r.Context(), r.PathValue("app"), func(a *model.Application) error {
		v := view{s, a, r}
		j := a.Job(v.id())
		if j == nil {
			return model.ErrNotFound
		}
		id, path = j.ID, v.jobPath(j)
		return nil
	})
	if err != nil {
		respond(w, nil, err)
		return
	}
	s.Cancel(id)
	http.Redirect(w, r, path, http.StatusSeeOther)
}

func respond(w http.ResponseWriter, page g.Node, err error) {
	code := http.StatusOK
	if errors.Is(err, model.ErrNotFound) {
		code, page = http.StatusNotFound, problem("Not found", "This is not known, or it is so old that it is no longer kept.")
	} else if err != nil {
		code, page = http.StatusInternalServerError, problem("This cannot be shown", err.Error())
	}
	var text bytes.Buffer
	_ = page.Render(&text) // A buffer takes all.
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(code)
	_, _ = text.WriteTo(w)
}

func problem(title, message string) g.Node {
	return document(title, false, nil, g.Group{heading(title), card(empty(message, " ", link("/", "Go to the first page.")))})
}

// document returns a whole page. The script keeps a live one up to date.
func document(title string, isLive bool, bar, body g.Node) g.Node {
	return h.Doctype(h.HTML(h.Lang("en"),
		h.Head(
			h.Meta(h.Charset("utf-8")), h.Meta(h.Name("viewport"), h.Content("width=device-width, initial-scale=1")),
			h.TitleEl(g.Text(title+" · virga")),
			h.Link(h.Rel("icon"), h.Href("/static/icon.svg")), h.Link(h.Rel("stylesheet"), h.Href("/static/style.css")),
			g.If(isLive, h.Script(h.Src("/static/live.js"), h.Defer())),
		),
		h.Body(
			h.Header(h.Div(h.A(h.Class("brand"), h.Href("/"), h.Img(h.Src("/static/icon.svg"), h.Alt("")), g.Text("virga")), bar)),
			g.If(isLive, h.P(h.Class("offline"), h.Role("status"), g.Text("The server does not answer, and may have ended. This is the last that it showed."))),
			h.Main(body),
		),
	))
}

func (v view) frame(current string, c content) g.Node {
	var links g.Group
	for _, tab := range tabs {
		if tab.name == "Streams" && len(v.Streams) == 0 {
			continue
		}
		links = append(links, h.A(h.Href(v.path(tab.path)), g.If(tab.name == current, h.Aria("current", "page")), g.Text(tab.name)))
	}
	var notice g.Node
	if v.Damage != "" {
		notice = h.P(h.Class("notice"), g.Textf("The rest of the log cannot be read: %s.", v.Damage))
	} else if v.Status == model.Unfinished {
		notice = h.P(h.Class("notice"), g.Text("This log has no end: the application still runs, or it has crashed. The pages show it as far as it goes."))
	}
	bar := g.Group{h.Nav(links), h.Span(h.Class("application"), h.Title(v.ID), g.Text(v.Name())), applicationStatus(v.Status)}
	return document(c.title+" · "+v.Name(), v.IsLive, bar, g.Group{notice, c.body})
}

func pathOf(application string) string { return "/applications/" + url.PathEscape(application) }

func (v view) path(rest string) string          { return pathOf(v.ID) + rest }
func (v view) jobPath(j *model.Job) string      { return v.path(fmt.Sprint("/jobs/", j.ID)) }
func (v view) stagePath(st *model.Stage) string { return v.path(fmt.Sprint("/stages/", st.ID)) }
func (v view) workerPath(id int) string         { return v.path(fmt.Sprint("/workers/", id)) }

// id returns the number in the path, or -1, which nothing has.
func (v view) id() int {
	if id, err := strconv.Atoi(v.request.PathValue("id")); err == nil {
		return id
	}
	return -1
}
