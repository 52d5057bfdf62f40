"""A plain download and upload with s3fs. Usage: copy_s3.py URL FILE FILE URL"""

import sys

import s3fs

source, download, upload, target = sys.argv[1:]
store = s3fs.S3FileSystem()
store.get_file(source, download)
store.put_file(upload, target)
