package mongotest

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"dompet/internal/process"
)

// Server is one mongod or mongos on a loopback port, with fail points enabled. It keeps its port across restarts.
type Server struct {
	process.Process

	Address string
}

// Start runs program, which is mongod or mongos, with its log in dir.
func Start(ctx context.Context, program, dir string, args ...string) (*Server, error) {
	address, err := process.FreeAddress()
	if err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(address)
	server := &Server{Address: address}
	server.Process = process.Process{
		Program: program,
		Args: append([]string{
			"--bind_ip", host, "--port", port, "--nounixsocket", "--quiet",
			"--setParameter", "enableTestCommands=1",
			"--setParameter", "diagnosticDataCollectionEnabled=false",
		}, args...),
		Log:   filepath.Join(dir, program+"-"+port+".log"),
		Ready: func(ctx context.Context) error { return server.Admin(ctx, bson.D{{Key: "ping", Value: 1}}, nil) },
	}
	return server, server.Start(ctx)
}

// StartMongod runs a mongod with its data and log in dir. Its cache is small unless args set the size.
func StartMongod(ctx context.Context, dir string, args ...string) (*Server, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if !slices.Contains(args, "--wiredTigerCacheSizeGB") {
		args = append([]string{"--wiredTigerCacheSizeGB", "0.5"}, args...)
	}
	return Start(ctx, "mongod", dir, append([]string{"--dbpath", dir}, args...)...)
}

// URI reaches this server alone, whatever set it belongs to.
func (s *Server) URI() string { return "mongodb://" + s.Address + "/?directConnection=true" }

// Admin runs a command on this server's admin database, as Run does.
func (s *Server) Admin(ctx context.Context, command, reply any) error {
	return s.Run(ctx, "admin", command, reply)
}

// Run runs a command on this server, and decodes the answer into reply unless that is nil.
func (s *Server) Run(ctx context.Context, database string, command, reply any) error {
	client, err := mongo.Connect(options.Client().ApplyURI(s.URI()).SetServerSelectionTimeout(5 * time.Second))
	if err != nil {
		return err
	}
	defer client.Disconnect(ctx)
	result := client.Database(database).RunCommand(ctx, command)
	if reply == nil {
		return result.Err()
	}
	return result.Decode(reply)
}

// ReplicaSet is a running replica set.
type ReplicaSet struct {
	Name    string
	Members []*Server
}

// StartReplicaSet runs size mongods with the given args, and waits until they have elected a primary.
// Started again under the same dir and name, a set has the data that it had.
func StartReplicaSet(ctx context.Context, dir, name string, size int, args ...string) (_ *ReplicaSet, err error) {
	set := &ReplicaSet{Name: name}
	defer func() {
		if err != nil {
			set.Kill()
		}
	}()
	var members bson.A
	for id := range size {
		data := filepath.Join(dir, name+"-"+strconv.Itoa(id))
		member, err := StartMongod(ctx, data, append([]string{"--replSet", name, "--oplogSize", "990"}, args...)...)
		if err != nil {
			return nil, err
		}
		set.Members = append(set.Members, member)
		members = append(members, bson.M{"_id": id, "host": member.Address})
	}
	config := bson.M{"_id": name, "version": 1, "members": members, "configsvr": slices.Contains(args, "--configsvr")}
	if err := process.Await(ctx, func(ctx context.Context) error { return set.Members[0].configure(ctx, config) }); err != nil {
		return nil, err
	}
	_, err = set.Primary(ctx)
	return set, err
}

// configure starts a set, or tells one that has run before its new ports.
func (s *Server) configure(ctx context.Context, config bson.M) error {
	err := s.Admin(ctx, bson.M{"replSetInitiate": config}, nil)
	if failure, ok := errors.AsType[mongo.CommandError](err); ok && failure.Name == "AlreadyInitialized" {
		return s.Admin(ctx, bson.D{{Key: "replSetReconfig", Value: config}, {Key: "force", Value: true}}, nil)
	}
	return err
}

// Primary waits until a member takes writes, and returns it.
func (r *ReplicaSet) Primary(ctx context.Context) (primary *Server, err error) {
	err = process.Await(ctx, func(ctx context.Context) error {
		for _, member := range r.Members {
			if member.takesWrites(ctx) {
				primary = member
				return nil
			}
		}
		return errors.New("no primary")
	})
	return primary, err
}

func (s *Server) takesWrites(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second) // the member may be down or paused
	defer cancel()
	var hello struct {
		Writable bool `bson:"isWritablePrimary"`
	}
	return s.Admin(ctx, bson.M{"hello": 1}, &hello) == nil && hello.Writable
}

// Hosts lists the members' addresses, separated by commas.
func (r *ReplicaSet) Hosts() string {
	hosts := make([]string, len(r.Members))
	for i, member := range r.Members {
		hosts[i] = member.Address
	}
	return strings.Join(hosts, ",")
}

// URI reaches the set. It names no database.
func (r *ReplicaSet) URI() string { return "mongodb://" + r.Hosts() + "/?replicaSet=" + r.Name }

// Kill ends every member.
func (r *ReplicaSet) Kill() {
	for _, member := range r.Members {
		member.Kill()
	}
}
