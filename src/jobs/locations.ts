/** Whether a location is in another system, such as S3 or HDFS. */
export const isRemote = (location: string): boolean => /^(?!file:)[a-z][a-z\d+]+:\//i.test(location);
