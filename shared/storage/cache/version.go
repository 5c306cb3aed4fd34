package cache

import "hash/maphash"

var versionSeed = maphash.MakeSeed()

// Version is a hash of what an entry is made from. It holds only within one process.
func Version[T comparable](value T) uint64 { return maphash.Comparable(versionSeed, value) }

// Combine makes one version of two, in their order.
func Combine(a, b uint64) uint64 { return Version([2]uint64{a, b}) }
