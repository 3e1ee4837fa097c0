//go:build !linux

package main

import "time"

var launched = time.Now()

// cpuTime has only the time that has passed to go by.
func cpuTime(int) time.Duration { return time.Since(launched) }
