/** The config file's sections on alerts. */
export const ALERT_CONFIG = {};
