package loop

import "golang.org/x/sys/windows"

func freeSpace(dir string) (bytes int64, known bool) {
	var free uint64
	name, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	}
	return int64(free), err == nil
}
