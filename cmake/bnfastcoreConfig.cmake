if(NOT TARGET bnfastcore::bnfastcore)
  include(${CMAKE_CURRENT_LIST_DIR}/bnfastcoreTargets.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/bnfastcoreThreads.cmake)
  set_property(TARGET bnfastcore::bnfastcore APPEND PROPERTY
    INTERFACE_LINK_LIBRARIES ${BNFASTCORE_THREADS})
endif()
