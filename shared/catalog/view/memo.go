package view

import "github.com/rollcall/rollcall/shared/storage/cache"

func memoIn[T any](v *View, in *cache.Memos, key string, build func() T) T {
	return cache.Once(in, key, func() (T, bool) {
		value := build()
		// What was built after a failed read may lack rows, and must not outlive this call.
		return value, v.err == nil
	})
}

// Memo works a value out once for this view of this version of the fleet. The value is shared
// between calls, so it must not change, and must hold no View, Frame or Source.
func Memo[T any](v *View, key string, build func() T) T {
	return memoIn(v, &v.cached.Memos, v.prefix+key, build)
}

// FrameMemo is Memo for a value that belongs to one frame, which may be a partial one.
func FrameMemo[T any](f Frame, key string, build func() T) T {
	return memoIn(f.View, &f.memos, frameMemoKey(key), build)
}

// frameMemoKey keeps a memo apart from the columns, which go by their names.
func frameMemoKey(key string) string { return "memo " + key }

// CallMemo is Memo for a value that may differ in the next call.
func CallMemo[T any](v *View, key string, build func() T) T {
	return memoIn(v, v.forCall, v.prefix+key, build)
}

// AddCacheBytes counts a memo's weight against the cache's limit.
func (v *View) AddCacheBytes(bytes int64) { v.cached.Weigh(bytes) }
