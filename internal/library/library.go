// Package library lets a public package send Spark Connect's messages as DataFrames do, without that being public API.
// Package virga sets its functions, in which a session is a *virga.Session, and a frame a virga.DataFrame.
package library

import (
	"context"

	pb "github.com/virga/virga/sparkpb"
)

var (
	// Open returns what a frame is made of, or its mistake.
	Open func(frame any) (session any, relation *pb.Relation, err error)
	// Frame is the inverse of Open.
	Frame func(session any, relation *pb.Relation, err error) (frame any)
	// Execute runs a plan.
	Execute func(ctx context.Context, session any, plan *pb.Plan, respond func(*pb.ExecutePlanResponse) error) error
)
