/** The config file's sections on Kafka and on running as a service. */
export const SERVICE_CONFIG = {};
