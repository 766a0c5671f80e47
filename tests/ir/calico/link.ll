@count = internal global i64 2
declare ptr @main()
define ptr @get() {
  ret ptr @count
}
