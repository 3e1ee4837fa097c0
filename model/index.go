package model

import (
	"hash/maphash"
	"math/bits"
)

// The index of a Network is an open hash table, at most half full, in which 0 is free and v+1
// stands for variable v. It takes a tenth of the memory of a map, and holds nothing to collect.

var nameSeed = maphash.MakeSeed()

// slot returns the place that holds a name, or the free one where it belongs.
func (n *Network) slot(name string) *int32 {
	mask := uint64(len(n.index) - 1)
	for i := maphash.String(nameSeed, name); ; i++ {
		if slot := &n.index[i&mask]; *slot == 0 || n.Variables[*slot-1].Name == name {
			return slot
		}
	}
}

// Lookup is [Network.Find] for a name that may well be missing: it searches for no similar ones.
func (n *Network) Lookup(name string) (v int, found bool) {
	if len(n.index) == 0 {
		return -1, false
	}
	v = int(*n.slot(name)) - 1
	return v, v >= 0
}

// register enters variable v, and reports whether its name was free.
func (n *Network) register(v int) bool {
	slot := n.slot(n.Variables[v].Name)
	if *slot > 0 {
		return false
	}
	*slot = int32(v + 1)
	return true
}

// fitIndex gives the index the size for count variables. Equal models have equal indices of that size.
func (n *Network) fitIndex(count int) {
	if size := 2 << bits.Len(uint(count)); size != len(n.index) {
		n.index = make([]int32, size)
		for v := range n.Variables {
			n.register(v)
		}
	}
}
