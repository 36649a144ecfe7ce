package page

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/virga/virga/internal/ui/draw"
	"github.com/virga/virga/internal/ui/model"
	"github.com/virga/virga/internal/ui/show"
)

func streamName(s *model.Stream) string { return cmp.Or(s.Name, s.Query) }

func watermark(micros int64) g.Node {
	return unlessZero(micros, func(micros int64) string { return date(time.UnixMicro(micros)) })
}

func (v view) streams() content {
	t := newTable("*Query", "Status", "Started", "#Time", "#Batches", "#Rows in", "#Rows out", "#Late", "#State", "Watermark")
	for _, s := range slices.Backward(v.Streams) {
		t.add(link(v.path("/streams/"+url.PathEscape(s.Run)), oneLine(streamName(s))), applicationStatus(s.Status), v.clock(s.From), v.took(s.Span),
			unlessZero(s.Count, show.Count), unlessZero(s.InputRows, show.Count), unlessZero(s.OutputRows, show.Count), unlessZero(s.LateRows, show.Count),
			unlessZero(s.Latest().StateRows, show.Count), watermark(s.Latest().Watermark))
	}
	return content{"Streams", g.Group{heading("Streams"), t.or("No streaming query has been started.")}}
}

func (v view) stream() content {
	s := v.Stream(v.request.PathValue("run"))
	if s == nil {
		return content{}
	}
	latest, about := s.Latest(), newTable("", "*")
	for _, row := range [][2]string{{"Reads", strings.Join(s.Sources, ", ")}, {"Writes to", s.Sink}, {"Checkpoint", s.Checkpoint}, {"Query", s.Query}, {"Run", s.Run}} {
		about.add(row[0], h.Code(h.Class("wraps"), g.Text(row[1])))
	}
	return content{"Stream " + streamName(s), g.Group{
		heading("Stream", span("subject", streamName(s)), applicationStatus(s.Status)),
		g.If(s.Failure != "", section("Why it failed", nil, card(h.Pre(g.Text(s.Failure))))),
		tiles(
			tile("Rows in", show.Count(s.InputRows), show.Count(s.OutputRows), " out, ", show.Count(s.LateRows), " dropped as late"),
			tile("Batches", show.Count(s.Count), "the last took ", show.Duration(latest.Took)),
			tile("State", show.Plural(latest.StateRows, "row"), show.Bytes(latest.StateBytes), " in files"),
			tile("Watermark", watermark(latest.Watermark), "of the last batch"),
		),
		g.Iff(len(s.Batches) > 1, func() g.Node { return batchChart(s) }),
		v.batches(s),
		section("Definition", nil, about.or("")),
	}}
}

func batchChart(s *model.Stream) g.Node {
	const height = 190
	took := draw.Series{Class: "execution", Shape: draw.Dots}
	for _, b := range s.Batches {
		took.Add((b.At - s.Batches[0].At).Seconds(), b.Took.Seconds())
	}
	return section("Time of each batch", fmt.Sprint("From the end of batch ", s.Batches[0].Batch, " on."),
		h.Div(h.Class("card picture"), draw.Chart("Time of each batch", draw.Width, height, draw.Seconds(slices.Max(took.X), 10), draw.Seconds(took.Most(), 4), took)))
}

func (v view) batches(s *model.Stream) g.Node {
	const onAPage = 20
	all := slices.Clone(s.Batches)
	slices.Reverse(all)
	shown, pager := paged(v.request, all, onAPage)
	t := newTable("#Batch", "Ended", "#Time", "#Rows in", "#Rows a second", "#Rows out", "#Late", "#State", "*Watermark")
	for _, b := range shown {
		t.add(b.Batch, v.clock(b.At), show.Duration(b.Took), unlessZero(b.InputRows, show.Count), unlessZero(int64(float64(b.InputRows)/max(b.Took, 1).Seconds()), show.About),
			unlessZero(b.OutputRows, show.Count), unlessZero(b.LateRows, show.Count), unlessZero(b.StateRows, show.Count), watermark(b.Watermark))
	}
	return section("Latest batches", pager, t.or("No batch has ended yet."))
}
