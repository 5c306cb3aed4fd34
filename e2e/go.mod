// Tests against real servers, and benchmarks. This module builds only through ../go.work, which
// supplies the product and its dependencies, so only what the tests alone need is required here.
module github.com/rollcall/rollcall/e2e

go 1.26.0
